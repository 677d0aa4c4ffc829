// Works out the changes that were left empty, as cohort/derived/history.py does.
(() => {
  const { NOT_DEFINED } = survpath;
  const changes = survpath.data.fields.filter((field) => field.change);

  function changeAt(visits, row, { of, fromFirst, percent }) {
    const series = visits.slice(0, row + 1).map(({ values }) => values.get(of));
    const now = series.pop();
    const known = row === 0 ? [now] : series.filter((value) => value !== null);
    if (now === null || known.length === 0) return null;
    const earlier = known.at(fromFirst ? 0 : -1);
    if (!percent || now === earlier) return now - earlier;
    return earlier === 0 ? NOT_DEFINED : (100 * (now - earlier)) / Math.abs(earlier);
  }

  survpath.withChanges = (visits) => {
    for (const [row, { values }] of visits.entries()) {
      for (const { name, change } of changes) values.set(name, values.get(name) ?? changeAt(visits, row, change));
    }
    return visits;
  };
})();
