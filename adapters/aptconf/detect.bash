#!/bin/bash
# Written by "aptriever setup". "aptriever setup --undo" removes it.
#
# Prints the proxy for a URL: the daemon while it answers, else what apt would use without it.
# It needs only essential packages, so that apt still works when aptriever is uninstalled.
host='@HOST@' port='@PORT@' daemon='@DAEMON@'

daemon_answers() {
	timeout 2 bash -c '
		exec 3<>"/dev/tcp/$0/$1" && printf "GET /-/status.json HTTP/1.0\r\n\r\n" >&3 &&
			read -r _ status _ <&3 && [[ $status == 200 ]]' "$host" "$port" 2>/dev/null
}

is_private_address() {
	case $1 in
	*:*) [[ $1 == ::1 || $1 == f[c-e]??:* ]] ;;
	*) [[ $1 =~ ^(10|127|169\.254|192\.168|172\.(1[6-9]|2[0-9]|3[01])|100\.(6[4-9]|[7-9][0-9]|1[01][0-9]|12[0-7]))\.[0-9.]+$ ]] ;;
	esac
}

is_private() {
	local address
	case $1 in
	*.local | *.localhost | *.lan | *.internal | *.home.arpa) return 0 ;;
	*[.:]*) read -r address _ < <(timeout 2 getent ahosts "$1") ;;
	*) return 0 ;;
	esac
	is_private_address "${address:-$1}"
}

host_of() {
	local authority=${1#*://}
	authority=${authority%%/*}
	authority=${authority##*@}
	[[ $authority =~ ^\[(.*)\] || $authority =~ ^([^:]*) ]]
	echo "${BASH_REMATCH[1],,}"
}

option() {
	local value
	eval "$(apt-config shell value "$1")"
	echo "$value"
}

earlier_detector() {
	local command
	command=$(option Aptriever::Earlier-Auto-Detect)
	[[ -x $command ]] && "$command" "$@"
}

# Silence would make apt do the same, but ask again for every file, and wait each time.
as_before() {
	local own general
	if [[ $1 == https://* ]]; then
		own=$(option "Acquire::http::Proxy::$(host_of "$1")")
		own=${own:-$(option Acquire::https::Proxy)}
		http_proxy=${https_proxy-$http_proxy}
	else
		own=$(earlier_detector "$1")
	fi
	general=$(option Acquire::http::Proxy)
	echo "${own:-${general:-${http_proxy:-DIRECT}}}"
}

if (($# == 0)); then
	# debootstrap asks so, and would take DIRECT for a URL.
	if daemon_answers; then echo "$daemon"; else earlier_detector; fi
elif [[ $1 == http://* ]] && ! is_private "$(host_of "$1")" && daemon_answers; then
	echo "$daemon"
else
	as_before "$1"
fi
exit 0
