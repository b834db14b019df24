from boxtrail_app.cli import main

main()
