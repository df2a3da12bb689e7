# What gresim needs, for a build without root, apart from cJSON: see docs/installing.md.
name: gresim
channels: [conda-forge]
dependencies: [c-compiler, make, pkg-config, glib, sqlite, libarchive, yaml, gnuplot, cunit]
