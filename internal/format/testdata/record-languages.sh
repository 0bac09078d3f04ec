#!/bin/bash
# Records gcc-languages.txt: a warning, an error, a fatal error and the words of
# a crash, in each language that the installed gcc has (Debian: gcc-12-locales).
out=$(cd "$(dirname "$0")" && pwd)/gcc-languages.txt
cd "$(mktemp -d)" || exit
echo 'int f(void) { int unused; return 1; }' >warns.c
echo 'int f(void) { return postage; }' >fails.c
echo '#include <postage.h>' >fatal.c
for catalogue in /usr/share/locale/*/LC_MESSAGES/gcc-*.mo; do
	language=$(echo "$catalogue" | cut -d/ -f5)
	export LC_ALL=C.UTF-8 LANGUAGE=$language
	echo "-- $language --"
	for file in warns fails fatal; do
		gcc -Wall -fsyntax-only $file.c 2>&1
		echo
	done
	echo "crash.c:1:1: $(gettext -d "$(basename "$catalogue" .mo)" 'internal compiler error: ')in reload"
done >"$out"
rm -r "$PWD"
