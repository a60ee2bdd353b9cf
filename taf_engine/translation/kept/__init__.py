"""Text that must survive translation: glossary terms, names, symbols, units and addresses.

`finder.py` finds it, and `stand_ins.py` carries it past the translator.
"""
