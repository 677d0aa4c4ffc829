// What the scripts share. Dash loads them in order of name, folders last, so this one comes first.
(() => {
  const prefix = document.querySelector('meta[name="survpath-prefix"]').content;

  window.survpath = {
    elements: {}, // our own React elements, by the capitalised names that `markup.element` takes
    same: (a, b) => JSON.stringify(a) === JSON.stringify(b),
    sleep: (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds)),

    // The dashboard may be served under a path. Only `url` and `path` know it.
    url: (path) => prefix + path,
    path: () => location.pathname.slice(prefix.length) || "/",
    search: () => location.search, // a shared file has no address, and keeps its selection elsewhere
    storageName: (name) => name + prefix, // two dashboards on one host share its storage
  };
})();
