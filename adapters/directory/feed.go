package directory

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"aptriever/domain/pool"
)

// speeds gives the bits a second of Launchpad's MirrorSpeed classes, which the feed names by number.
var speeds = []struct {
	class int
	bits  float64
}{
	{10, 128e3}, {20, 256e3}, {30, 512e3}, {40, 1e6}, {50, 2e6}, {60, 10e6}, {65, 45e6}, {70, 100e6},
	{80, 1e9}, {90, 2e9}, {100, 4e9}, {110, 10e9}, {120, 20e9},
}

// parseFeed reads Launchpad's RSS feed of Ubuntu's mirrors.
func parseFeed(text string, members *roll) error {
	var feed struct {
		XMLName xml.Name `xml:"rss"`
		Items   []struct {
			Link      string `xml:"link"`
			Bandwidth string `xml:"bandwidth"`
			Country   string `xml:"location>countrycode"`
		} `xml:"channel>item"`
	}
	if err := decodeXML(text, &feed); err != nil {
		return fmt.Errorf("the answer is no whole RSS feed: %w", err)
	}
	for _, item := range feed.Items {
		members.add(item.Link, pool.Member{Location: locate(item.Country), Bandwidth: bandwidth(item.Bandwidth)})
	}
	return nil
}

// bandwidth gives bytes a second. The classes ascend, so one added since counts as the nearest below it.
func bandwidth(class string) (bytes float64) {
	number, _ := strconv.Atoi(strings.TrimSpace(class))
	for _, speed := range speeds {
		if speed.class <= number {
			bytes = speed.bits / 8
		}
	}
	return bytes
}
