# What gresim needs, for a build without root.
name: gresim
channels: [conda-forge]
dependencies: [c-compiler, make, pkg-config, glib, sqlite, cjson, libarchive, yaml, gnuplot]
