// Tells the other scripts whether the page shows a project of spanmend's. In any other, they do nothing.
"use strict";

const spanmend = {
  mark: /\[spanmend (\S+) stream\]/,

  /** Label Studio's data manager, while it shows one of our projects. */
  get manager() {
    const manager = window.dataManager;
    return manager?.root.isConnected && this.mark.test(manager.project?.description ?? "") ? manager : null;
  },

  /** The editor's store, while it is open in one of our projects. */
  get editor() {
    return this.manager?.lsf?.lsf ?? null;
  },

  /** The answer that is on the screen, if one is. */
  get annotation() {
    const editor = this.editor;
    return editor && !editor.isLoading && !editor.noTask ? editor.annotationStore.selected : null;
  },

  /** Whether the key is pressed in a field that takes text, such as the note. */
  isTyping(event) {
    return Boolean(event.target.matches?.("textarea, select, input:not([type=checkbox], [type=radio])"));
  },
};

{
  // Without the choice that "Label All Tasks" stores, a stream follows the table's order and ignores locks.
  const STREAM_MODE = "dm:labelstream:mode";
  let manager;

  function chooseAllTasks() {
    const query = new URLSearchParams(location.search);
    const isReloaded = query.has("tab") && localStorage.getItem(STREAM_MODE);
    if (query.has("labeling") && !isReloaded) localStorage.setItem(STREAM_MODE, "all");
  }

  // Label Studio sets this before it asks for the first task.
  Object.defineProperty(window, "dataManager", {
    get: () => manager,
    set(opened) {
      manager = opened;
      opened?.root.toggleAttribute("data-spanmend", Boolean(spanmend.manager)); // for review.css
      if (!spanmend.manager) return;
      chooseAllTasks();
      dispatchEvent(new Event("spanmend:opened"));
    },
  });
}
