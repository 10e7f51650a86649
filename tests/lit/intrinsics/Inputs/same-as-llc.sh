# usage: sh same-as-llc.sh FILE.ll "CPU..." LAUNCH...
# On each processor, gfxc's code must leave in the file `got` what llc's does.
set -e
file=$1 cpus=$2
shift 2
for cpu in $cpus; do
    echo "$file on $cpu"
    llc -mtriple=amdgcn-amd-amdhsa -mcpu="$cpu" -filetype=obj "$file" -o llc.o
    ld.lld -shared llc.o -o llc.hsaco
    gfxc-run llc.hsaco "$@"
    mv got expected
    gfxc -mcpu="$cpu" -verify-machineinstrs -filetype=hsaco "$file" -o gfxc.hsaco
    gfxc-run --strict gfxc.hsaco "$@"
    cmp got expected
done
