#!/bin/sh
# `make install` and the Debian package each give a gresim that works outside the checkout.
. tests/system/common

check_prefix() (
    mkdir "$scratch/$1" && cd "$scratch/$1"
    "$2/bin/gresim" run "$2/share/gresim/workloads/examples/gpu-cluster.txt" \
        --config "$2/share/gresim/configs/examples/gpu" --out run.db >/dev/null
    "$2/bin/gresim" report run.db --html report.html >/dev/null
    grep -q '<svg' report.html || fail "$1: the report has no chart"
    test -x "$2/bin/gresim-collect" || fail "$1: no gresim-collect"
    gzip -dcf "$2"/share/man/man1/gresim.1* | groff -man -ww -Tutf8 -P-cbou >man.txt 2>warnings
    grep -q -e '--array-script FILE' man.txt || fail "$1: the man page lacks an option"
    test ! -s warnings || fail "$1: $(cat warnings)"
    offered=$(bash -c '. "$0"; COMP_WORDS=(gresim run --pol) COMP_CWORD=2; _gresim gresim
                       echo "${COMPREPLY[*]}"' "$2/share/bash-completion/completions/gresim")
    [ "$offered" = --policy ] || fail "$1: completion offers \"$offered\""
    echo "$1 works"
)

make -s install DESTDIR="$scratch/a root" PREFIX=/opt/gresim
check_prefix install "$scratch/a root/opt/gresim"
make -s uninstall DESTDIR="$scratch/a root" PREFIX=/opt/gresim
[ -z "$(find "$scratch/a root" -type f)" ] || fail "uninstall left files"

make -s deb >/dev/null
package=$(echo build/gresim_"$(gresim --version | cut -d' ' -f2)"_*.deb)
dpkg-deb --field "$package" Depends | grep -q libsqlite3 || fail "the package lacks dependencies"
dpkg-deb --extract "$package" "$scratch/unpacked"
check_prefix package "$scratch/unpacked/usr"
