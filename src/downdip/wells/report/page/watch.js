const updated = document.getElementById("updated");
updated.textContent = new Date(updated.dateTime).toLocaleString();

// The status file is a call of this function.
function showStatus(stamp, problem) {
  if (stamp > updated.dateTime) return location.reload();
  const stale = document.getElementById("stale");
  stale.hidden = !problem;
  stale.textContent = `This report may be out of date. ${problem}`;
}

setInterval(() => {
  const script = Object.assign(document.createElement("script"), { src: `${statusFile}?${Date.now()}` });
  script.onload = script.onerror = () => script.remove();
  document.head.append(script);
}, 2000);
