package archive

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/progress"
)

// Report is the result of Check.
type Report struct {
	Snapshots int `json:"snapshots"`
	Cuts      int `json:"cuts"`
	Outputs   int `json:"outputs"`
	// Bytes is how much was decompressed and hashed.
	Bytes    int64     `json:"bytes"`
	Problems []Problem `json:"problems"`
	// Notices say what could not be checked.
	Notices []string `json:"notices,omitempty"`
}

// Problem is one piece of damage, with what it affects.
type Problem struct {
	Message   string   `json:"message"`
	Snapshots []string `json:"snapshots"`
	Cuts      []int64  `json:"cuts"`
}

// Check reads and hashes everything in the archive. Damage is in the report; an error means that the check could not be made.
func (a *Archive) Check(ctx context.Context) (Report, error) {
	release, err := a.Hold(ctx)
	if err != nil {
		return Report{}, err
	}
	defer release()
	c := &checker{archive: a, report: Report{Problems: []Problem{}}, problems: map[string]int{}}
	c.checkDatabase(ctx)
	// Outputs refer to files, so they are listed first: a writer that adds both meanwhile then can't make a file look missing.
	outputs, err := allOutputs.collect(ctx, a)
	c.note(err)
	c.inventory, err = a.inventory(ctx)
	c.note(err)
	c.checkRecords(ctx)
	c.checkContents(ctx, outputs)
	c.report.Snapshots = len(c.snapshots)
	c.report.Cuts = len(c.cuts)
	c.report.Outputs = len(outputs)
	return c.report, c.failure
}

type checker struct {
	archive *Archive
	*inventory
	report Report
	// problems gives the position of each message in the report.
	problems map[string]int
	// failure is the first error that is not damage.
	failure error
}

// note adds damage to the report, and returns its entry for the caller to fill in.
// Any other error is kept as the check's failure. For that, and for nil, the entry is a throwaway.
func (c *checker) note(err error) *Problem {
	if !errors.Is(err, ErrDamaged) {
		c.failure = cmp.Or(c.failure, err)
		return new(Problem)
	}
	message := strings.ReplaceAll(err.Error(), ErrDamaged.Error()+": ", "")
	if _, known := c.problems[message]; !known {
		c.problems[message] = len(c.report.Problems)
		c.report.Problems = append(c.report.Problems, Problem{Message: message, Snapshots: []string{}, Cuts: []int64{}})
	}
	return &c.report.Problems[c.problems[message]]
}

// noteForFile reports err as affecting every snapshot and cut that needs the file.
func (c *checker) noteForFile(file Hash, err error) {
	if err == nil {
		return
	}
	p := c.note(err)
	for _, s := range c.snapshots {
		if slices.ContainsFunc(s.Files(), func(f File) bool { return f.Hash == file }) && !slices.Contains(p.Snapshots, s.ID) {
			p.Snapshots = append(p.Snapshots, s.ID)
		}
	}
	for _, cut := range c.cuts {
		if cut.damage == nil && cut.File.Hash == file && !slices.Contains(p.Cuts, cut.ID) {
			p.Cuts = append(p.Cuts, cut.ID)
		}
	}
}

func (c *checker) checkDatabase(ctx context.Context) {
	faults, err := c.archive.structuralFaults(ctx)
	if errors.Is(err, errKeptChanging) {
		c.report.Notices = append(c.report.Notices, "SQLite's own structures were not checked, because "+err.Error()+".")
		return
	}
	c.note(err)
	for _, fault := range faults {
		c.note(damaged("SQLite finds: %s", fault))
	}
}

func (c *checker) checkRecords(ctx context.Context) {
	known := map[string]bool{}
	for _, s := range c.snapshots {
		known[s.ID] = true
		p := c.note(s.damage)
		p.Snapshots = append(p.Snapshots, s.ID)
	}
	for _, cut := range c.cuts {
		p := c.note(cut.damage)
		p.Cuts = append(p.Cuts, cut.ID)
	}
	for _, made := range c.copies {
		if !known[made.Snapshot] {
			c.note(damaged("snapshot %q, from which the copy %q was made, is missing", made.Snapshot, made.ID))
		}
	}
	for _, conversation := range c.conversations {
		_, err := c.archive.State(ctx, conversation.Conversation)
		c.note(err)
	}
	_, err := c.archive.Accounts(ctx)
	c.note(err)
}

// checkContents reads every file that is stored or that something names, and the outputs in it.
func (c *checker) checkContents(ctx context.Context, outputs []outputRow) {
	places := map[Hash][]outputSpan{}
	for hash := range c.files {
		places[hash] = nil
	}
	for _, s := range c.snapshots {
		for _, f := range s.Files() {
			if s.damage == nil {
				places[f.Hash] = nil
			}
		}
	}
	for _, cut := range c.cuts {
		if cut.damage == nil {
			places[cut.File.Hash] = nil
		}
	}
	for _, row := range outputs {
		places[row.file] = append(places[row.file], row.outputSpan)
	}
	chunkErrors := map[chunk]error{}
	count := progress.Begin(len(places), "file")
	defer count.End()
	for _, file := range slices.SortedFunc(maps.Keys(places), Hash.compare) {
		count.Add(1)
		if c.failure == nil {
			c.checkFile(ctx, file, chunkErrors)
			c.checkOutputs(ctx, file, places[file])
		}
	}
}

func (c *checker) checkFile(ctx context.Context, file Hash, chunkErrors map[chunk]error) {
	chunks, err := c.archive.chunksOf(ctx, file)
	c.noteForFile(file, err)
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for _, chunk := range chunks {
		if _, read := chunkErrors[chunk]; !read {
			_, err := c.archive.readChunk(ctx, chunk, buf)
			chunkErrors[chunk] = err
			c.report.Bytes += int64(chunk.size)
		}
		c.noteForFile(file, chunkErrors[chunk])
	}
}

func (c *checker) checkOutputs(ctx context.Context, file Hash, places []outputSpan) {
	doc, err := c.archive.Read(ctx, file)
	if err != nil {
		c.noteForFile(file, err)
		return
	}
	slices.SortFunc(places, func(a, b outputSpan) int { return cmp.Compare(a.span.Off, b.span.Off) })
	for _, p := range places {
		_, err := p.read(doc)
		c.noteForFile(file, err)
	}
}
