package pages

import (
	"net/http"
	"net/netip"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"aptriever/domain/event"
	"aptriever/domain/status"
	"aptriever/ports"
)

// onDemandLabel stands for all on-demand archives: clients choose their names, without bound.
const onDemandLabel = "(on demand)"

// metricsHandler builds its registry at the first scrape, as most daemons never see one.
func metricsHandler(monitor ports.Monitor) http.HandlerFunc {
	handler := sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(
			collector{monitor},
			collectors.NewGoCollector(),
			collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		)
		// A compressor takes a megabyte, to shrink a few kilobytes.
		return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	})
	return func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) }
}

// A collector reads a snapshot at each scrape, so that serving files pays nothing for metrics.
type collector struct{ monitor ports.Monitor }

// Describe names nothing, which lets Collect define each metric where it takes the value.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	now, out := c.monitor.Status(netip.Addr{}), scrape(metrics)
	out.gauge("build_info", "Always 1, with the version as a label.", 1, prometheus.Labels{"version": now.Version})
	out.gauge("offline", "1 if the daemon is set to ask no mirror.", oneIf(now.Offline), nil)
	out.gauge("fills", "Downloads under way or waiting.", int64(now.Queued), nil)
	out.counter("received_bytes_total", "Bytes received from all mirrors.", now.Received, nil)
	out.totals(now.Totals)
	out.archives(now.Archives)
	out.space(now.Space)
	for _, replica := range now.Replicas {
		out.replica(replica)
	}
	for _, check := range now.Checks {
		out.gauge("health", "0: ok, 1: warn, 2: fail.", int64(severity[check.Level]), prometheus.Labels{"check": check.Name})
	}
}

type scrape chan<- prometheus.Metric

func (s scrape) totals(t status.Totals) {
	// A series that appears only with its first request would lose that request to rate().
	for _, cache := range []event.Cache{event.Hit, event.Miss, event.Tail, event.Reuse, event.Stale, event.Bypass} {
		s.counter("requests_total", "Requests that succeeded, by where the answer came from.",
			t.Requests[cache], prometheus.Labels{"cache": string(cache)})
	}
	s.counter("failed_requests_total", "Requests that failed.", t.Failed, nil)
	s.counter("served_bytes_total", "Bytes sent to clients.", t.Served, nil)
	s.counter("saved_bytes_total", "Bytes sent to clients that cost no download of their own.", t.Saved, nil)
}

func (s scrape) archives(archives []status.Archive) {
	received := map[string]int64{onDemandLabel: 0}
	for _, archive := range archives {
		if archive.OnDemand {
			received[onDemandLabel] += archive.Received
			continue
		}
		received[archive.Name] += archive.Received
		labels := prometheus.Labels{"archive": archive.Name}
		s.gauge("mirrors", "Mirrors in the archive's set.", int64(archive.Mirrors), labels)
		s.gauge("slow_link", "1 while the link, not the mirrors, limits the speed.", oneIf(archive.SlowLink), labels)
	}
	for name, bytes := range received {
		s.counter("archive_received_bytes_total", "Bytes received from the archive's mirrors.", bytes, prometheus.Labels{"archive": name})
	}
}

func (s scrape) space(space status.Space) {
	s.gauge("cache_files", "Files in the store.", space.Files, nil)
	s.gauge("cache_bytes", "Bytes in the store.", space.Used, nil)
	s.gauge("cache_limit_bytes", "Bytes that the store may hold now.", space.Limit, nil)
	s.gauge("disk_bytes", "Size of the store's file system.", space.DiskSize, nil)
	s.gauge("disk_free_bytes", "Free space on the store's file system.", space.DiskFree, nil)
}

func (s scrape) replica(r status.Replica) {
	labels := prometheus.Labels{"replica": r.Name}
	s.gauge("replica_bytes", "Bytes in the replica.", r.Bytes, labels)
	s.gauge("replica_last_good_timestamp_seconds", "When the last good run ended; 0 if none has.", max(0, r.LastGood.Unix()), labels)
}

func (s scrape) counter(name, help string, value int64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(value))
}

func (s scrape) gauge(name, help string, value int64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.GaugeValue, float64(value))
}

func describe(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc("aptriever_"+name, help, nil, labels)
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
