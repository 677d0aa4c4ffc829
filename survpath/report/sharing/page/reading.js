// Reads what was typed, as survpath/typed.py does. A gap is null, and what cannot be read throws an `Unreadable`.
(() => {
  const { fields, reading } = survpath.data;
  const LONGEST = 60; // characters
  const MOST_DAYS = 100_000;
  const NOT_DEFINED = Symbol("the formula has no answer");
  const ANOTHER = "\n"; // starts a level that was typed and not chosen
  const daysIn = new Map(reading.daysIn);
  // Each way to write the digits, with its thousands mark. "1,804" is how the file prints, so that reading is first.
  const SPELLINGS = [
    [/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/, ","],
    [/^[1-9]\d{0,2}( \d{3})+([.,]\d*)?$/, " "],
    [/^[1-9]\d{0,2}(\.\d{3})+,\d+$/, "."],
    [/^(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?$/, ""],
  ];
  const AMOUNT_AND_UNIT = /([\d.,][\d., ]*?) ?([a-z]+)\.?(?: and |, | |$)/g;

  class Unreadable extends Error {}

  // Normalising also takes in the wide digits of a Chinese or Japanese keyboard.
  const tidied = (text) => text.normalize("NFKC").toLowerCase().replaceAll("−", "-").trim().replace(/\s+/g, " ");
  const quoted = (text) => `“${text.trim().slice(0, LONGEST)}”`;

  function numberIn(written) {
    if (written.length > LONGEST) return null;
    const [, sign, digits] = written.match(/^([+-]?) ?(.*)$/);
    const spelling = SPELLINGS.find(([pattern]) => pattern.test(digits));
    const value = spelling && Number(sign + digits.replaceAll(spelling[1], "").replace(",", "."));
    return Number.isFinite(value) ? value : null;
  }

  // A result beyond an assay's range, such as ">200", lies a hair past its bound.
  function readAmount(field, text) {
    const written = tidied(text);
    const worded = field.words.find(([word]) => tidied(word) === written);
    if (worded) return worded[1];
    if (reading.gaps.includes(written)) return null;
    const [, sign, rest] = written.match(/^([<>≤≥]=?)? ?(.*)$/);
    const unit = tidied(field.unit || "%");
    const bound = numberIn(rest.endsWith(unit) ? rest.slice(0, -unit.length).trim() : rest);
    if (bound === null) {
      const wanted = field.unit ? `a number in ${field.unit}` : "a number";
      throw new Unreadable(`${quoted(text)} cannot be read. Type ${wanted}, such as 12.5, or leave it empty.`);
    }
    const side = { ">": 1, "<": -1 }[sign] ?? 0;
    return bound + side * reading.hair * (Math.abs(bound) + (bound === 0));
  }

  // The file knows a rare level only by this 32-bit FNV-1a of its name.
  function checksum(level) {
    const step = (value, byte) => Math.imul(value ^ byte, 0x01000193) >>> 0;
    return new TextEncoder().encode(level).reduce(step, 0x811c9dc5);
  }

  function readLevel(field, text) {
    const level = text.startsWith(ANOTHER) ? text.trim() : text;
    return field.options.some(([name]) => name === level) ? level : checksum(level);
  }

  function readDate(text) {
    const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
    if (Number.isNaN(time)) throw new Unreadable(`${quoted(text)} cannot be read. Give a date such as 2019-03-25.`);
    return time / 86_400_000;
  }

  function readValue(field, text) {
    if (text === "") return null;
    const isOption = field.options?.some(([value]) => value === text);
    if (field.definition && !isOption && tidied(text) === "not defined") return NOT_DEFINED;
    if (field.kind === "category") return readLevel(field, text);
    if (field.kind === "date") return readDate(text);
    return field.options ? Number(text) : readAmount(field, text);
  }

  function readDays(text) {
    const written = tidied(text).replace(/^(day|week|month|year) ?([\d.,]+)$/, "$2 $1");
    let days = numberIn(written);
    if (days === null && written && written.length <= LONGEST && !written.replace(AMOUNT_AND_UNIT, "")) {
      const parts = [...written.matchAll(AMOUNT_AND_UNIT)];
      days = parts.reduce((sum, [, amount, unit]) => sum + (numberIn(amount) ?? Number.NaN) * daysIn.get(unit), 0);
    }
    if (days !== null && days >= 0 && days <= MOST_DAYS) return days;
    const problem = written ? `${quoted(text)} cannot be read.` : "The time is missing.";
    throw new Unreadable(`${problem} Type the days since the first visit, or a time such as 6 months.`);
  }

  // From visits as typed, { time, texts }, to { day, values, problems }. `problems` are by column, and null for the time.
  function readVisits(typed) {
    let dayBefore = 0;
    const visits = typed.map(({ time, texts }) => {
      const problems = new Map();
      function attempt(name, read) {
        try {
          return read();
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
          problems.set(name, error.message);
          return null;
        }
      }
      const day = attempt(null, () => readDays(time));
      if (day !== null && day < dayBefore)
        problems.set(null, `This is before the visit on day ${Math.round(dayBefore)}. Enter the visits in order.`);
      dayBefore = day ?? dayBefore;
      const read = (field) => attempt(field.name, () => readValue(field, texts.get(field.name) ?? ""));
      return { day, values: new Map(fields.map((field) => [field.name, read(field)])), problems };
    });
    return survpath.withChanges(visits);
  }

  Object.assign(survpath, { readVisits, NOT_DEFINED, ANOTHER });
})();
