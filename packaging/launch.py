"""The bundle's entry point."""

import multiprocessing
import warnings

if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Unable to retrieve source")  # A trace needs none.
    multiprocessing.freeze_support()  # A worker of `boxtrail fill` is this program too.
    from boxtrail_app.cli import main

    main()
