package world

import (
	"cmp"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	listingHead = "<html>\r\n<head><title>Index of %[1]s</title></head>\r\n<body>\r\n<h1>Index of %[1]s</h1><hr><pre><a href=\"../\">../</a>\r\n"
	listingFoot = "</pre><hr></body>\r\n</html>\r\n"
	nameColumns = 50
)

// serveListing answers for a folder as nginx's autoindex does: with sizes in bytes, times to the minute, and no validator.
func serveListing(rw http.ResponseWriter, r *http.Request, folder *os.File) {
	if !strings.HasSuffix(r.URL.Path, "/") {
		http.Redirect(rw, r, r.URL.EscapedPath()+"/", http.StatusMovedPermanently)
		return
	}
	entries, err := folder.Readdir(0)
	if err != nil {
		http.Error(rw, err.Error(), http.StatusInternalServerError)
		return
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return cmp.Compare(a.Name(), b.Name()) })
	rw.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(rw, listingHead, html.EscapeString(r.URL.Path))
	for _, entry := range entries {
		fmt.Fprint(rw, listingLine(entry))
	}
	fmt.Fprint(rw, listingFoot)
}

func listingLine(entry fs.FileInfo) string {
	name, link, size := entry.Name(), url.PathEscape(entry.Name()), strconv.FormatInt(entry.Size(), 10)
	if entry.IsDir() {
		name, link, size = name+"/", link+"/", "-"
	}
	return fmt.Sprintf("<a href=\"%s\">%s</a>%s %s %19s\r\n", link, html.EscapeString(name),
		strings.Repeat(" ", max(0, nameColumns-len(name))), entry.ModTime().UTC().Format("02-Jan-2006 15:04"), size)
}
