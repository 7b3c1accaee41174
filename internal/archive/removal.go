package archive

import (
	"slices"
	"time"
)

// Removal is what Prune or Forget removes.
type Removal struct {
	Snapshots []Snapshot
	// Cuts counts the proxy's cuts.
	Cuts int
	// Bytes is the compressed size of the chunks that nothing needs any more.
	Bytes int64

	// These sets are what is to go. A sweep takes out of them whatever turns out to be needed.
	snapshots map[string]bool
	cuts      map[int64]bool
	files     map[Hash]bool
	chunks    map[Hash]bool
	// conversations gives the last use of each that is to go.
	conversations map[conversationKey]time.Time

	// successors gives, for the document of a superseded snapshot, the later one that takes over its outputs.
	successors map[Hash]Hash
	// exists is a prune's [Retention.Exists].
	exists func(id, path string) bool
	// forgets is set for a forget, whose snapshots, conversations and forgottenCuts go whatever relies on them.
	forgets       bool
	forgottenCuts map[int64]bool
	// calls gives the ids of the calls behind each of a forgotten session's outputs, and names are what it was known by.
	calls map[Hash][]string
	names []string
}

func newRemoval() *Removal {
	return &Removal{
		snapshots:     map[string]bool{},
		cuts:          map[int64]bool{},
		files:         map[Hash]bool{},
		chunks:        map[Hash]bool{},
		conversations: map[conversationKey]time.Time{},
		successors:    map[Hash]Hash{},
		forgottenCuts: map[int64]bool{},
	}
}

// complete adds to the chosen snapshots, cuts and conversations whatever only they needed.
func (r *Removal) complete(v *inventory) {
	for _, s := range r.Snapshots {
		r.snapshots[s.ID] = true
	}
	used := map[int64]bool{}
	for _, u := range v.uses {
		if _, ends := r.conversations[u.conversationKey]; !ends {
			used[u.cut] = true
		}
	}
	for _, cut := range v.cuts {
		if !used[cut.ID] || r.forgottenCuts[cut.ID] {
			r.cuts[cut.ID] = true
		}
	}
	r.chooseFiles(v)
	for _, c := range v.chunks {
		r.chunks[c.hash] = true
	}
	for hash, f := range v.files {
		if !r.files[hash] {
			r.spareChunks(f.chunks)
		}
	}
	r.tally(v)
}

// tally makes the exported fields agree with the sets.
func (r *Removal) tally(v *inventory) {
	r.Snapshots = slices.DeleteFunc(r.Snapshots, func(s Snapshot) bool { return !r.snapshots[s.ID] })
	r.Cuts = len(r.cuts)
	r.Bytes = 0
	for _, c := range v.chunks {
		if r.chunks[c.hash] {
			r.Bytes += c.stored
		}
	}
}

func (r *Removal) chooseFiles(v *inventory) {
	// needed has an entry for each file that some record names. A damaged record may name any of the others.
	needed := map[Hash]bool{}
	keepsDamagedRecord := false
	note := func(stays bool, damage error, files ...File) {
		if stays && damage != nil {
			keepsDamagedRecord = true
		}
		for _, f := range files {
			needed[f.Hash] = needed[f.Hash] || stays
		}
	}
	for _, s := range v.snapshots {
		note(!r.snapshots[s.ID], s.damage, s.Files()...)
	}
	for _, cut := range v.cuts {
		note(!r.cuts[cut.ID], cut.damage, cut.File)
	}
	for hash, f := range v.files {
		// A row whose hash is damaged still keeps its chunks.
		stays, named := needed[hash]
		mayBeNamed := !named && (keepsDamagedRecord || needed[f.chunks.file().Hash])
		if !stays && !mayBeNamed {
			r.files[hash] = true
		}
	}
}

func (r *Removal) spareChunks(chunks chunkList) {
	for _, c := range chunks {
		delete(r.chunks, c.hash)
	}
}
