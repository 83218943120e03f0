# shellcheck shell=bash disable=SC2154
# What the guests share. The script that loads this sets `root` to the folder that its guest boots on.

build=$(realpath "${BUILD:-build}")
guest=$build/guest
mkdir -p "$guest"

fetch_kernel() {
	local package
	package=$(apt-cache depends linux-image-cloud-amd64 | awk '$1 == "Depends:" { print $2 }')
	(cd "$guest" && apt-get -qq download "$package")
	dpkg-deb --fsys-tarfile "$guest/$package"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >"$guest/vmlinuz.new"
	rm "$guest/$package"_*.deb
	mv "$guest/vmlinuz.new" "$guest/vmlinuz"
}

# add_libraries PROGRAM: copies them to their own places.
add_libraries() {
	{ ldd "$1" 2>/dev/null || true; } | awk '{ for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' |
		while read -r library; do
			[[ $library == "$root"/* || -e $root$library ]] || install -D "$library" "$root$library"
		done
}

# add PROGRAM: copies it to /usr/bin, with its libraries.
add() {
	install -D "$1" "$root/usr/bin/${1##*/}"
	add_libraries "$1"
}

# boot [KERNEL_ARGUMENT...]: fails unless the guest's tests end with a count that has no failure.
boot() {
	[[ -e $guest/vmlinuz ]] || fetch_kernel
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$root.initrd"
	timeout --foreground 600 qemu-system-x86_64 -accel tcg -m "${GUEST_MEMORY:-1024}" -nodefaults -nic none -display none \
		-no-reboot -serial stdio -kernel "$guest/vmlinuz" -initrd "$root.initrd" \
		-append "console=ttyS0 loglevel=1 panic=-1 corewalk_guest=1 $*" </dev/null | sed -u 's/\r$//' | tee "$root.log"
	grep -qx '[1-9][0-9]* passed, 0 failed' "$root.log"
}
