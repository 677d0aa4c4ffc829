// Mantine's controls, each tied to a parameter, a form's field or an action; components/controls.py is the other half.
(() => {
  const survpath = (window.survpath ??= {});
  const elements = (survpath.elements ??= {});
  const { createElement: h, useEffect, useMemo, useRef, useState } = React;

  function valueOf({ param, entry, form, field, default: usual }) {
    const held = param ? survpath.read()[param] : survpath.forms[form]?.[field];
    return (entry === undefined ? held : held?.[entry]) ?? usual;
  }

  survpath.enter = (tie, value) => {
    if (tie.entry === undefined) return survpath.go({ [tie.param]: survpath.same(value, tie.default) ? null : value });
    if (typeof value === "number" && value !== valueOf(tie)) survpath.go({ [tie.param]: { ...survpath.read()[tie.param], [tie.entry]: value } });
  };

  // An address can hold anything, and Mantine throws on a value of the wrong type.
  const text = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  const listed = (value) => ({ value: [...new Set([value ?? []].flat().map(text))] });
  const SHOWN = {
    Switch: (value) => ({ checked: Boolean(value) }),
    MultiSelect: listed,
    TagsInput: listed,
    NumberInput: (value) => ({ value: typeof value === "number" ? value : text(value ?? "") }),
    TextInput: (value) => ({ value: text(value ?? "") }),
  };
  const chosen = (value) => ({ value: value === null ? null : text(value) });

  // It throws, too, on options that share a value, as a column's name and a node's id could.
  function distinct(options, seen = new Set()) {
    const isNew = (value) => !seen.has(value) && seen.add(value);
    return options.flatMap((each) => (each.items ? { ...each, items: distinct(each.items, seen) } : isNew(each.value ?? each) ? each : []));
  }

  function Control({ kind, tie, submits, label, madeFor = {}, ...props }) {
    const isStale = survpath.useShown(() => Object.entries(madeFor).some(([name, value]) => !survpath.same(survpath.read()[name] ?? null, value)));
    const inForce = survpath.useShown(() => valueOf(tie));
    const [draft, setDraft] = useState(null); // { value }: entered, but not yet in force
    const box = useRef();
    const onItsWay = useRef(0); // entries that were sent, and are not yet on view
    const isTyped = kind === "NumberInput" || kind === "TextInput";
    const drop = (entered) => setDraft((latest) => (latest === entered ? null : latest));

    async function send(entered) {
      if (entered.isSent) return;
      entered.isSent = true;
      if (onItsWay.current || !survpath.same(entered.value, inForce)) {
        onItsWay.current++;
        await survpath.act({ ...tie.request, value: entered.value }).then(survpath.settled);
        onItsWay.current--;
      }
      drop(entered);
    }

    function onChange(given) {
      const entered = { value: given?.target ? given.target[kind === "Switch" ? "checked" : "value"] : given };
      if (tie.form) {
        survpath.forms = { ...survpath.forms, [tie.form]: { ...survpath.forms[tie.form], [tie.field]: entered.value } };
        survpath.show();
        if (tie.redraws) isTyped ? survpath.type(box, () => survpath.go({})) : survpath.go({});
      } else if (tie.request) {
        setDraft(entered);
        if (!isTyped) send(entered);
      } else if (isTyped) {
        setDraft(entered);
        const isRetyped = entered.value === "" && typeof tie.default === "number";
        survpath.type(box, isRetyped ? null : () => (survpath.enter(tie, entered.value), drop(entered)));
      } else survpath.enter(tie, entered.value);
    }

    // A box that is left empty shows the value in force again.
    function finish() {
      if (tie.request) return draft && send(draft);
      survpath.enterTyped();
      setDraft(null);
    }
    function onKeyDown({ key }) {
      if (key !== "Enter") return;
      finish();
      if (submits) survpath.act(submits);
    }

    useEffect(() => {
      if (!draft) return;
      const forget = () => setDraft(null);
      window.addEventListener("popstate", forget);
      return () => window.removeEventListener("popstate", forget);
    }, [draft]);

    const shown = (SHOWN[kind] ?? chosen)(draft ? draft.value : inForce);
    const words = label === undefined ? {} : { label: survpath.build(label) };
    const data = useMemo(() => props.data && { data: distinct(props.data) }, [props.data]);
    return h(mantine(kind), { ...props, ...data, ...shown, ...words, onChange, ...(isTyped && { onBlur: finish, onKeyDown, readOnly: isStale }) });
  }
  elements.Control = React.memo(Control, (before, now) => survpath.unchanged(before, now));

  const mantine = (kind) => kind.split(".").reduce((owner, name) => owner[name], MantineCore);
  elements.Mantine = ({ kind, ...props }) => h(mantine(kind), props);

  elements.Dialog = ({ closing, ...props }) => {
    const [opener] = useState(document.activeElement);
    useEffect(() => () => opener.focus(), []);
    return h(MantineCore.Modal, { ...props, opened: true, onClose: () => survpath.go(closing), closeButtonProps: { "aria-label": "Close" } });
  };
})();
