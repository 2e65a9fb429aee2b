package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/tests/sim"
)

// The drawing's measures, in pixels.
const (
	labelWidth = 230
	plotWidth  = 950
	laneHeight = 22
	topMargin  = 50
)

// The colours.
const (
	chunkColour     = "#3b7dd8"
	duplicateColour = "#f2a31b"
	failureColour   = "#d62f2f"
	withdrawnColour = "#9aa0a6"
	errandColour    = "#3aa66b"
)

// drawRun draws a fetch with one lane for each mirror that was asked. A request is a
// thin line while it waits, and a bar from its answer to its end.
func drawRun(w *sim.World, r *sim.Result) []byte {
	strokes := slices.DeleteFunc(slices.Clone(r.Strokes), func(s sim.Stroke) bool { return s.Sent < r.Began })
	var lanes []int
	for _, s := range strokes {
		lanes = append(lanes, s.Mirror)
	}
	slices.Sort(lanes)
	lanes = slices.Compact(lanes)
	x := func(t time.Duration) float64 {
		return labelWidth + plotWidth*min(1, (t-r.Began).Seconds()/r.Fetch.Seconds())
	}
	height := topMargin + laneHeight*len(lanes) + 10
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", labelWidth+plotWidth+30, height)
	fmt.Fprintf(&out, `<rect width="100%%" height="100%%" fill="white"/><text x="8" y="18">%s: %.0f MB in %.2f s. `, html.EscapeString(w.Name), float64(w.Bytes())/1e6, r.Fetch.Seconds())
	for _, key := range [][2]string{{chunkColour, "chunk"}, {duplicateColour, "duplicate"}, {failureColour, "failure"}, {withdrawnColour, "withdrawn"}, {errandColour, "release"}} {
		fmt.Fprintf(&out, `<tspan fill="%s"> ■ %s</tspan>`, key[0], key[1])
	}
	out.WriteString("</text>\n")
	step := math.Pow(10, math.Floor(math.Log10(r.Fetch.Seconds()/2)))
	for i := 0; float64(i)*step <= r.Fetch.Seconds(); i++ {
		at := x(r.Began + time.Duration(float64(i)*step*1e9))
		fmt.Fprintf(&out, `<path d="M%.1f %dV%d" stroke="#ddd"/><text x="%[1]f" y="%[2]d" text-anchor="middle">%.3[4]g s</text>`+"\n", at, topMargin-6, height, float64(i)*step)
	}
	for lane, i := range lanes {
		m := w.Mirrors[i]
		fmt.Fprintf(&out, `<text x="8" y="%d">m%d: %.0f ms, %.0f Mbit %s</text>`+"\n", topMargin+laneHeight*lane+14, i, m.RTT, m.Mbit, m.Fault)
	}
	for _, s := range strokes {
		y, from := topMargin+laneHeight*slices.Index(lanes, s.Mirror), s.Answered
		if from == 0 {
			from = s.Ended
		}
		fmt.Fprintf(&out, `<path d="M%.1f %dH%.1f" stroke="%s" opacity=".3"/><rect x="%.1[3]f" y="%[5]d" width="%.1[6]f" height="15" fill="%[4]s" stroke="white" stroke-width=".3"/>`+"\n",
			x(s.Sent), y+19, x(from), colourOf(s), y+2, max(x(s.Ended)-x(from), 1))
	}
	out.WriteString("</svg>\n")
	return out.Bytes()
}

func colourOf(s sim.Stroke) string {
	switch {
	case s.Cause == pool.Withdrawn:
		return withdrawnColour
	case s.Cause != "":
		return failureColour
	case s.Errand:
		return errandColour
	case s.Duplicate:
		return duplicateColour
	}
	return chunkColour
}
