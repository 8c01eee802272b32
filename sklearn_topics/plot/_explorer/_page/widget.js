// Runs in the notebook itself, beside the page, and passes the page's stored edits on to Python.

export default {
  render({ model }) {
    const send = () => {
      const work = JSON.parse(localStorage.getItem(model.get("storage_key")));
      if (work) {
        model.set("edits", work.edits);
        model.save_changes();
      }
    };
    send();
    addEventListener("storage", send);
    return () => removeEventListener("storage", send);
  },
};
