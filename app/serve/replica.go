package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"aptriever/app/fetch"
	"aptriever/domain/event"
	"aptriever/domain/replica"
	"aptriever/domain/route"
	"aptriever/ports"
)

// fromReplica answers a path that starts with the name of a replica, and reports whether it does.
func (r *reply) fromReplica() bool {
	first, rest, _ := strings.Cut(string(r.target.Path), "/")
	view := r.Replicas.View(first)
	if view == nil || r.target.Origin != (route.Origin{}) {
		return false
	}
	r.row.Archive, r.row.Path = first, rest
	r.atTurn = func(context.Context) ports.Answer { return r.replicated(view, route.Path(rest)) }
	return true
}

func (r *reply) replicated(view ports.View, p route.Path) (answer ports.Answer) {
	name, err := replica.Name("."), error(nil)
	if p != "" {
		name, err = replica.NameOf(p)
	}
	if err == nil {
		answer, err = r.fileOf(view, name)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		return r.refuse(http.StatusInternalServerError, "the replica cannot be read: "+pathErr.Err.Error())
	} else if err != nil {
		return r.refuse(http.StatusNotFound, "the replica has no such file")
	}
	return answer
}

func (r *reply) fileOf(view ports.View, name replica.Name) (ports.Answer, error) {
	file, err := view.Open(string(name))
	if err != nil {
		return ports.Answer{}, err
	}
	info, err := file.Stat()
	if body, isFile := file.(io.ReadSeekCloser); err == nil && isFile && info.Mode().IsRegular() {
		r.row.Cache = event.Hit
		etag := fmt.Sprintf(`"%x-%x"`, info.ModTime().Unix(), info.Size())
		meta := fetch.Meta{Size: info.Size(), Modified: info.ModTime(), ETag: etag, Type: mime.TypeByExtension(path.Ext(string(name)))}
		return r.deliver(fetch.File{Meta: meta, Body: body}), nil
	}
	if _ = file.Close(); !r.target.Folder {
		return ports.Answer{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {"./" + r.target.Path.Base() + "/"}}}, nil
	}
	return r.listing(view, name)
}

// listing lets a browser, or another replica, walk a folder.
func (r *reply) listing(view ports.View, folder replica.Name) (ports.Answer, error) {
	entries, err := fs.ReadDir(view, string(folder))
	var l replica.Listing
	for _, entry := range entries {
		if entry.IsDir() {
			l.Folders = append(l.Folders, replica.Name(entry.Name()))
		} else if entry.Type().IsRegular() {
			l.Files = append(l.Files, replica.Name(entry.Name()))
		}
	}
	page := l.Page("/" + string(r.target.Path))
	return r.deliver(fetch.InMemory([]byte(page), fetch.Meta{Type: "text/html; charset=utf-8"})), err
}
