package pages

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"aptriever/domain/status"
	"aptriever/tests/rig"
)

// patience only ends a test that has already failed.
const patience = time.Minute

func TestPageInChromium(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"a new daemon leads with the lines to paste": testUnused,
		"a busy daemon shows its figures":            testBusy,
		"outside text stays text and fits a phone":   testOutsideText,
		"a long ranking is folded":                   testLongRanking,
		"dark mode is dark":                          testDark,
		"a daemon that stops is reported":            testSilence,
		"counters become speeds":                     testHistory,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func testUnused(t *testing.T, browser context.Context) {
	page := open(t, browser, unused)
	page.shows("#connect", "point apt at it", "aptriever setup "+page.server.URL, `Acquire::http::Proxy "`+page.server.URL+`";`)
	page.holds(`document.querySelector("#connect").offsetTop < document.querySelector("#tiles").offsetTop`)
	page.holds(`!/Replicas|NaN|undefined/.test(document.body.innerText)`)
	page.do(chromedp.Click(".command button"))
	page.holds(`getSelection().toString().startsWith("sudo aptriever setup")`)
}

func testBusy(t *testing.T, browser context.Context) {
	page := open(t, browser, busy)
	page.shows("#tiles", "10 MB/s", "75%", "6 GB", "41,200 files")
	page.shows("#legend", "near.example\n6 MB/s", "far.example\n3 MB/s", "others\n1 MB/s")
	page.shows("#fills", "gcc-12_12.2.0-14_amd64.deb", "25% of 20 MB", "A file from vendor.example", "and 40 more")
	page.shows("#mirrors", "300 mirrors", "7 h behind", "Benched for 60 min", "wrong SHA-256")
	page.shows("#trees", "bookworm", "30 h ago")
	page.shows("#notices", "no good run")
	page.holds(`document.querySelectorAll("#chart rect").length >= 3 && !/NaN|undefined/.test(document.body.innerHTML)`)

	page.holds(`getSelection().selectAllChildren(document.querySelector("td bdi")), window.bars = document.querySelectorAll("#chart rect").length`)
	page.holds(`document.querySelectorAll("#chart rect").length > bars && getSelection().toString() === "near.example"`)
}

func testOutsideText(t *testing.T, browser context.Context) {
	text := `<img id=planted src=x>` + strings.Repeat("w", 300)
	page := open(t, browser, func(second int64) status.Snapshot {
		s := busy(second)
		first := &s.Archives[0].Endpoints[0]
		for _, field := range []*string{
			&s.Archives[0].Name, &first.Mirror, &first.Address, &first.Trouble,
			&s.Fills[0].Name, &s.Fills[1].Archive, &s.Replicas[0].Trouble, &s.Checks[1].Detail,
		} {
			*field = text
		}
		return s
	})
	for _, part := range []string{"#legend", "#fills", "#mirrors", "#trees", "#notices"} {
		page.shows(part, text)
	}
	page.holds(`!document.getElementById("planted")`)
	page.do(chromedp.EmulateViewport(360, 740))
	page.holds(`innerWidth === 360 && document.documentElement.scrollWidth <= 360`)
}

func testLongRanking(t *testing.T, browser context.Context) {
	page := open(t, browser, func(second int64) status.Snapshot {
		s := busy(second)
		debian := s.Archives[0]
		debian.Endpoints = append(slices.Repeat(debian.Endpoints[:1], 30), debian.Endpoints[3])
		s.Archives = []status.Archive{debian, {Name: "ubuntu", Endpoints: []status.Endpoint{{Verdict: "unknown"}}}}
		return s
	})
	const rows = `[...document.querySelectorAll("#mirrors tbody tr")].filter((row) => row.checkVisibility()).length`
	page.shows("#mirrors", "wrong SHA-256", "Not in use yet: ubuntu")
	page.holds(rows + " === 11")
	page.do(chromedp.Click("#mirrors input"))
	page.holds(rows + " === 31")
}

func testDark(t *testing.T, browser context.Context) {
	const brightness = `Math.max(...getComputedStyle(document.body).backgroundColor.match(/\d+/g))`
	page := open(t, browser, unused)
	page.prefer("light")
	page.holds(brightness + " > 200")
	page.prefer("dark")
	page.holds(brightness + " < 50")
}

func testSilence(t *testing.T, browser context.Context) {
	page := open(t, browser, busy)
	page.shows("#state", "Downloading")
	page.server.Close()
	page.shows("#state", "Not answering")
	page.shows("#tiles", "75%")
}

func testHistory(t *testing.T, browser context.Context) {
	const script = `import("/-/assets/history.js").then(({History}) => {
		const history = new History();
		const poll = (started, second, received_bytes, counts) => {
			const endpoints = Object.entries(counts).map(([mirror, received_bytes]) => ({mirror, received_bytes}));
			history.add({started, time: new Date(second * 1000).toJSON(), received_bytes, archives: [{endpoints}]});
			return history.latest.total + " " + [...history.latest.rates].join(" ") + "\n";
		};
		window.speeds = poll(1, 0, 900, {a: 100}) + poll(1, 2, 960, {a: 140, new: 20}) +
			poll(1, 3, 990, {a: 150, old: 800}) + poll(2, 4, 5, {a: 5}) + poll(2, 60, 500, {a: 500});
	}), true`
	page := open(t, browser, unused)
	page.holds(script)
	page.holds(`window.speeds`)
	got, err := chromedp.Run(page.tab, chromedp.Evaluate[string](`speeds`))
	// Neither an old count that enters the list, a restart, nor a long pause makes a spike.
	if want := "0 \n30 a,20 new,10\n30 a,10\n0 \n0 \n"; got != want || err != nil {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}

func startChromium(t *testing.T) context.Context {
	rig.Need(t, "chromium")
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.WSURLReadTimeout(patience),
		// The browser reaches nothing but the test's own server.
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(stop)
	browser, _ := chromedp.NewContext(allocator)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// A page is the status page, open in a tab.
type page struct {
	t      *testing.T
	tab    context.Context
	server *httptest.Server
}

func open(t *testing.T, browser context.Context, at func(int64) status.Snapshot) page {
	server := httptest.NewServer(New(&fakeMonitor{at: at}))
	t.Cleanup(server.Close)
	tab, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	p := page{t, tab, server}
	p.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(server.URL))
	return p
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.tab, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p page) prefer(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.t.Fatal(err)
	}
}

// holds waits until a JavaScript expression is true. chromedp.Poll needs eval, which the page's policy forbids.
func (p page) holds(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		ok, err := chromedp.Run(p.tab, chromedp.Evaluate[bool]("Boolean(("+expression+"))"))
		if err != nil {
			p.t.Fatalf("%s: %v", expression, err)
		}
		if ok {
			return
		}
	}
	text, _ := chromedp.Run(p.tab, chromedp.Evaluate[string]("document.body.innerText"))
	p.t.Fatalf("never true: %s\nThe page says:\n%s", expression, text)
}

func (p page) shows(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.holds(fmt.Sprintf("document.querySelector(%[1]q).checkVisibility() && document.querySelector(%[1]q).innerText.includes(%q)", selector, text))
	}
}
