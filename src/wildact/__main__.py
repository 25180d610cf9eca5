"""`python -m wildact` is the `wildact` command."""

from wildact.cli.main import main

if __name__ == "__main__":
    main()
