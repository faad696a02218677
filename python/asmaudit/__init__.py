"""Reference-free checks of genome and metagenome assemblies. The commands' functions are in `asmaudit.audit`."""

__version__ = "0.1.0"
