"""The bundle's entry point."""

import multiprocessing

if __name__ == "__main__":
    multiprocessing.freeze_support()  # A worker of `boxtrail fill` is this program too.
    from boxtrail_app.cli import main

    main()
