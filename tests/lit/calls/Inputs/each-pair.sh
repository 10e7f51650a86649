# usage: sh each-pair.sh "CPU..." LAUNCH...
# Links either compiler's kernel.ll with either's callee.ll. All must leave the same in `got`.
set -e
cpus=$1
shift
for cpu in $cpus; do
    for part in kernel callee; do
        llc -mtriple=amdgcn-amd-amdhsa -mcpu="$cpu" -filetype=obj $part.ll -o $part.llc.o
        gfxc -mcpu="$cpu" -verify-machineinstrs -filetype=obj $part.ll -o $part.gfxc.o
    done
    rm -f expected
    for caller in llc gfxc; do
        for callee in llc gfxc; do
            echo "$caller calls $callee on $cpu"
            ld.lld -shared kernel.$caller.o callee.$callee.o -o linked
            gfxc-run linked "$@"
            test -e expected || cp got expected
            cmp got expected
        done
    done
done
