// The filters are stored in the URL fragment, as in report.html#kind=crash&search=tosa, so that a view can be shared.
const controls = ["search", "status", "kind"].map((id) => document.getElementById(id));
const findings = [...document.querySelectorAll(".finding")];
let texts;

function applyFilters() {
  const [search, status, kind] = controls.map((control) => control.value);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) texts ??= findings.map((finding) => finding.textContent.toLowerCase());
  findings.forEach((finding, index) => {
    finding.hidden =
      (status && finding.dataset.status !== status) ||
      (kind && finding.dataset.kind !== kind) ||
      !words.every((word) => texts[index].includes(word));
  });
  const visibleCount = findings.filter((finding) => !finding.hidden).length;
  document.getElementById("shown").textContent = `${visibleCount} of ${findings.length}`;
}

function readFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) control.value = parameters.get(control.id) ?? "";
  applyFilters();
  const linked = findings.find((finding) => parameters.has(finding.id));
  if (linked) linked.open = true;
}

document.getElementById("filters").addEventListener("input", () => {
  const activeFilters = controls.filter((control) => control.value).map((control) => [control.id, control.value]);
  applyFilters();
  history.replaceState(null, "", `#${new URLSearchParams(activeFilters)}`);
});
addEventListener("hashchange", readFragment);
readFragment();
