// Tells the other scripts whether the page shows a project of spanmend's. In any other, they do nothing.
"use strict";

const spanmend = {
  mark: /\[spanmend (\S+) [^\]]+\]/,

  /** Label Studio's data manager, while it shows one of our projects. */
  get manager() {
    const manager = window.dataManager;
    return manager?.root.isConnected && this.mark.test(manager.project?.description ?? "") ? manager : null;
  },

  /** The editor's store, while it is open in one of our projects. */
  get editor() {
    return this.manager?.lsf?.lsf ?? null;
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
      if (spanmend.manager) chooseAllTasks();
    },
  });
}
