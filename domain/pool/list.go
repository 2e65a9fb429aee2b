package pool

// A List is the address of a distribution's list of mirrors.
type List string

// The lists.
const (
	UbuntuFeed       List = "https://launchpad.net/ubuntu/+archivemirrors-rss"
	UbuntuNearby     List = "http://mirrors.ubuntu.com/mirrors.txt"
	DebianMasterlist List = "https://mirror-master.debian.org/status/Mirrors.masterlist"
	AlpineList       List = "https://mirrors.alpinelinux.org/mirrors.txt"
)

// A Location is as much as is known of where something is.
type Location struct {
	Country   string `json:"country,omitempty"`   // ISO code, in upper case
	Continent string `json:"continent,omitempty"` // UN M49 code, with North and South America apart
}
