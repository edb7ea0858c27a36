// Sends the upload form with a progress bar. If it is refused or the connection drops, the chosen files stay chosen.
(() => {
  const form = document.getElementById("upload");
  const errors = document.getElementById("upload-errors");
  const progress = document.getElementById("upload-progress");
  const [bar, status] = progress.children;
  const zone = form.querySelector(".drop-zone");
  const input = form.elements.files;
  const megabytes = (bytes) => (bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 });
  const warnOnLeaving = (event) => event.preventDefault();

  function setBusy(busy) {
    progress.hidden = !busy;
    form.querySelector("button").disabled = busy;
    window[busy ? "addEventListener" : "removeEventListener"]("beforeunload", warnOnLeaving);
  }

  function fail(message) {
    setBusy(false);
    errors.textContent = message;
    errors.hidden = false;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.files.length > Number(form.dataset.maxFiles)) {
      return fail(`Choose up to ${form.dataset.maxFiles} files at once. Put more than that in a zip file.`);
    }
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => {
      Object.assign(bar, { max: total, value: loaded });
      status.textContent = loaded < total ? `Uploading: ${megabytes(loaded)} of ${megabytes(total)} MB` : "Saving…";
    };
    request.onerror = () => fail("The upload was cut off, or a folder was chosen. Try again; put a folder in a zip file.");
    request.onload = () => {
      if (request.status === 202) {
        setBusy(false);
        location.assign(request.response.url);
      } else {
        fail(request.response?.errors?.join("\n") ?? `The upload was not accepted (${request.status}). Reload and try again.`);
      }
    };
    errors.hidden = true;
    setBusy(true);
    request.send(new FormData(form));
  });

  for (const name of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") input.files = event.dataTransfer.files;
    });
  }
})();
