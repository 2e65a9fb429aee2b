package tomlconfig

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aptriever/domain/address"
)

var hostSpelling = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*$`)

func validHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || hostSpelling.MatchString(strings.ToLower(host))
}

func parsePort(s string) (uint16, bool) {
	port, err := strconv.ParseUint(s, 10, 16)
	return uint16(port), err == nil
}

func listeners(v value) ([]string, error) {
	list, err := listOf(listener)(v)
	if err == nil && len(list) == 0 {
		return nil, v.errorf("needs an address")
	}
	for i, hostPort := range list {
		if slices.Index(list, hostPort) < i && !strings.HasSuffix(hostPort, ":0") {
			return nil, v.items()[i].errorf("%s is listed twice", hostPort)
		}
	}
	return list, err
}

// listener puts a bare port on loopback: serving the network should take saying so.
func listener(v value) (string, error) {
	s := spelling(v)
	if !strings.Contains(s, ":") {
		s = "127.0.0.1:" + s
	}
	host, port, err := net.SplitHostPort(s)
	if _, ok := parsePort(port); err != nil || !ok || host != "" && !validHost(host) {
		return "", v.wrongType(`a port up to 65535, or an address like "127.0.0.1:3143", "[::1]:3143" or ":3143"`)
	}
	return net.JoinHostPort(strings.ToLower(host), port), nil
}

func tunnelPort(v value) (uint16, error) {
	port, ok := parsePort(spelling(v))
	if !ok || port == 0 {
		return 0, v.wrongType("a port from 1 to 65535")
	}
	return port, nil
}

// prefix gives IPv4 in its plain form, in which addresses are judged.
func prefix(v value) (netip.Prefix, error) {
	s := spelling(v)
	p, err := netip.ParsePrefix(s)
	if addr, addrErr := netip.ParseAddr(s); addrErr == nil {
		p, err = addr.Prefix(addr.BitLen())
	}
	if p.Addr().Is4In6() {
		p = netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-96)
	}
	if err != nil || !p.IsValid() {
		return netip.Prefix{}, v.wrongType(`an IP address, or a network like "192.168.0.0/16"`)
	}
	return p.Masked(), nil
}

// clientNetworks refuses an empty list, which reads as "nobody" but would give the default.
func clientNetworks(v value) ([]netip.Prefix, error) {
	list, err := listOf(prefix)(v)
	if err == nil && len(list) == 0 {
		return nil, v.errorf(`is empty; name a network like "127.0.0.0/8", or leave it out for the default`)
	}
	return list, err
}

const neverDialled = "can never be dialled, as it is link-local or reserved"

func originNetwork(v value) (netip.Prefix, error) {
	p, err := prefix(v)
	if p.Addr().IsLinkLocalUnicast() || p.IsSingleIP() && address.ClassOf(p.Addr()) == address.Unusable {
		return netip.Prefix{}, v.errorf("%s %s", p, neverDialled)
	}
	return p, err
}

// classOf takes a name for public, as only resolving it would tell.
func classOf(u *url.URL) address.Class {
	addr, err := netip.ParseAddr(u.Hostname())
	if err != nil {
		return address.Public
	}
	return address.ClassOf(addr)
}

// hostName also takes a mirror's URL, as copied from a report, and *.mirror.example.
func hostName(v value) (string, error) {
	host, err := text(v)
	if u, err := url.Parse(host); err == nil && u.Host != "" {
		host = u.Hostname()
	}
	host = strings.ToLower(strings.Trim(strings.TrimPrefix(host, "*."), "./"))
	if err != nil || !validHost(host) {
		return "", v.wrongType(`a host name like "mirror.example"`)
	}
	return host, nil
}

// parseURL gives an http or https URL, with its host in lower case.
// It gives no error, as those of url.Parse repeat the password.
func parseURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || !validHost(u.Hostname()) {
		return nil, false
	}
	u.Host = strings.ToLower(strings.TrimSuffix(u.Host, ":"))
	port, ok := parsePort(u.Port())
	return u, u.Port() == "" || ok && port != 0
}
