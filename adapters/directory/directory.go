// Package directory asks the distributions where their mirrors are, and the location services and
// instance metadata where this site is.
package directory

import (
	"io/fs"
	"net/http"
	"os"

	"aptriever/domain/config"
)

// Options are what a Directory takes from the configuration.
type Options struct {
	UserAgent string
	Proxy     config.Proxy // for the lists and the location services; never for instance metadata
}

// A Directory is a ports.Directory. It holds no connection between calls, and is safe for concurrent use.
type Directory struct {
	web      client
	metadata client
	services []string // of instance metadata
	system   fs.FS
}

// New sends nothing and reads nothing.
func New(options Options) *Directory {
	return &Directory{
		web:      client{options.UserAgent, &http.Client{Transport: newGuard(options.Proxy), CheckRedirect: checkRedirect}},
		metadata: client{options.UserAgent, &http.Client{Transport: newTransport(), CheckRedirect: stayPut}},
		services: []string{"http://169.254.169.254", "http://[fd00:ec2::254]"},
		system:   os.DirFS("/"),
	}
}
