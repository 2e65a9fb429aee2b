package directory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"aptriever/ports"
)

const (
	maxMetadataBytes = 4 << 10
	metadataPatience = 2 * time.Second // it is one hop away, but in a container the token's answer may never arrive
)

var (
	regionName = regexp.MustCompile(`^` + dnsLabel + `$`)
	// Xen's uuid starts with ec2, unless the bytes of its first field are reversed: 45e12aec for ec2ae145.
	ec2UUID = regexp.MustCompile(`(?i)^(ec2|[0-9a-f]{4}2[0-9a-f]ec-)`)
	ec2DMI  = regexp.MustCompile(`^Amazon EC2`)
)

// Region sends nothing unless the hardware says that it is Amazon's.
func (d *Directory) Region(ctx context.Context) (string, error) {
	if !d.fileMatches("sys/class/dmi/id/sys_vendor", ec2DMI) && !d.fileMatches("sys/hypervisor/uuid", ec2UUID) {
		return "", ports.ErrNotEC2
	}
	return d.raceForRegion(ctx)
}

func (d *Directory) fileMatches(name string, pattern *regexp.Regexp) bool {
	content, err := fs.ReadFile(d.system, name)
	return err == nil && pattern.Match(content)
}

// raceForRegion asks over IPv4 and IPv6 at once, since an instance may have either alone.
func (d *Directory) raceForRegion(ctx context.Context) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	regions, failures := make([]string, len(d.services)), make([]error, len(d.services))
	var racers sync.WaitGroup
	for i, service := range d.services {
		racers.Go(func() {
			if regions[i], failures[i] = d.askRegion(ctx, service); failures[i] == nil {
				cancel()
			}
		})
	}
	racers.Wait()
	if region := cmp.Or(regions...); region != "" {
		return region, nil
	}
	return "", fmt.Errorf("instance metadata: %w", errors.Join(failures...))
}

// askRegion speaks IMDSv2: a token first, then the question.
func (d *Directory) askRegion(ctx context.Context, service string) (string, error) {
	token, err := d.askMetadata(ctx, http.MethodPut, service+"/latest/api/token", "X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
	if err != nil {
		return "", err
	}
	region, err := d.askMetadata(ctx, http.MethodGet, service+"/latest/meta-data/placement/region", "X-Aws-Ec2-Metadata-Token", token)
	if err != nil {
		return "", err
	}
	// The region becomes part of a mirror's host name.
	if region = strings.ToLower(region); !regionName.MatchString(region) {
		return "", fmt.Errorf("the region %.40q is no DNS label", region)
	}
	return region, nil
}

func (d *Directory) askMetadata(ctx context.Context, method, url, header, value string) (string, error) {
	text, err := d.metadata.ask(ctx, query{
		method: method, url: url, header: http.Header{header: {value}}, maxBytes: maxMetadataBytes, patience: metadataPatience,
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", url, err)
	}
	return strings.TrimSpace(text), nil
}
