#!/usr/bin/env python
from shopfloor.cli import main

if __name__ == "__main__":
    main()
