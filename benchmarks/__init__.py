"""Speed and quality beside other libraries. See README.md in this folder."""
