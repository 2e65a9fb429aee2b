package world

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"time"

	"aptriever/tests/benchmark/scenario"
)

// country gives the zero Country for a scenario that has no world.
func (p *plan) country() scenario.Country {
	if p.World == nil {
		return scenario.Country{}
	}
	return p.World.Country()
}

func writeTrace(w io.Writer, p *plan) {
	fmt.Fprintf(w, "fl=1f1\nh=%s\nip=192.0.2.2\nts=%d.000\nvisit_scheme=https\nuag=-\ncolo=%s\nsliver=none\n"+
		"http=http/1.1\nloc=%s\ntls=TLSv1.3\nsni=plaintext\nwarp=off\ngateway=off\nrbi=off\nkex=X25519\n",
		Cloudflare, time.Now().Unix(), p.country().Airport, p.country().Code)
}

func writeLookup(w io.Writer, p *plan) {
	fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><Response><Ip>192.0.2.2</Ip><Status>OK</Status>`+
		"<CountryCode>%s</CountryCode><CountryName>%s</CountryName><City>None</City></Response>",
		p.country().Code, p.country().Name)
}

const metadataToken = "lab-token"

func (w *World) hasMetadataAt(addr netip.Addr) bool {
	return w.options.EC2 && (addr.String() == "169.254.169.254" || addr.String() == "fd00:ec2::254")
}

// serveMetadata is version 2 of EC2's instance metadata, which tells nothing without a token.
func serveMetadata(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token":
		if r.Header.Get("X-aws-ec2-metadata-token-ttl-seconds") == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, metadataToken)
	case r.Header.Get("X-aws-ec2-metadata-token") != metadataToken:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/latest/meta-data/placement/region":
		fmt.Fprint(w, scenario.EC2Region)
	default:
		http.NotFound(w, r)
	}
}
