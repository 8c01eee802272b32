// Runs in the notebook itself, beside the page, and passes the page's stored edits on to Python.

export default {
  render({ model }) {
    const send = () => {
      const stored = model.get("storage_keys").filter((key) => localStorage.getItem(key));
      const edits = stored.map((key) => [key, JSON.parse(localStorage.getItem(key)).edits]);
      model.set("edits_by_key", Object.fromEntries(edits));
      model.save_changes();
    };
    send();
    addEventListener("storage", send);
    return () => removeEventListener("storage", send);
  },
};
