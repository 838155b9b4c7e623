"""Runs before a frozen app's own code, and makes the app a worker if sbsr has started it as one."""


def _become_worker_if_asked() -> None:
    import sys

    # These two names are those in sbsr.indexing.launching, which an app should not import at every start.
    vars(sys)["_sbsr_worker_hook"] = True
    if sys.argv[1:] == ["--sbsr-worker"]:
        from sbsr.indexing.worker_loop import serve

        serve()


_become_worker_if_asked()
del _become_worker_if_asked  # Hooks share their namespace with the app's script.
