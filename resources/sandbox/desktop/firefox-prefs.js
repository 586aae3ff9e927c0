// Nothing stands between the model and the page.
pref('browser.aboutConfig.showWarning', false);
pref('browser.aboutwelcome.enabled', false);
pref('browser.preonboarding.enabled', false);
pref('browser.sessionstore.resume_from_crash', false);
pref('browser.warnOnQuitShortcut', false);
pref('datareporting.policy.dataSubmissionEnabled', false);
pref('security.sandbox.warn_unprivileged_namespaces', false);
pref('toolkit.startup.max_resumed_crashes', -1);

// The tab's moving load indicator keeps a screenshot waiting for a slow server. Other motion only delays it.
pref('ui.prefersReducedMotion', 0);
pref('general.smoothScroll', false);
pref('widget.gtk.overlay-scrollbars.enabled', false);

// Otherwise a system without a network is taken to be offline.
pref('network.manage-offline-status', false);

// Runs firefox.cfg, with access to the browser's windows.
pref('general.config.filename', 'firefox.cfg');
pref('general.config.obscure_value', 0);
pref('general.config.sandbox_enabled', false);
