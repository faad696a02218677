"""Reference-free checks of assemblies. The commands' functions are in `asmaudit.audit` and `asmaudit.run`."""

__version__ = "0.1.0"
