#!/usr/bin/env python
from kueueui.cli import main

if __name__ == "__main__":
    main()
