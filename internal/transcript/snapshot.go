package transcript

// Snapshot is one state of a saved session on its way to the archive.
type Snapshot struct {
	// Client and Format name the program that owns the session and the format of Doc.
	Client, Format string
	Meta           Meta
	// Path is where the source was, if it was a file.
	Path string
	// Source is the original, which restore gives back byte for byte.
	Source Doc
	// Doc is what was indexed. It is Source itself unless Derived is set, as it is
	// for a compressed file and for a fork that was joined with its parent.
	Doc     Doc
	Derived bool
	// Side lists the files that the client keeps beside the session and deletes with it.
	Side []SideFile
	// Originals are the outputs that a copy's markers stand for. Their spans are in Doc.
	Originals []Original
	// Results are all of the results in Doc that any copy may have elided. Their markers resolve once the snapshot is kept.
	Results []*Item
	// Unasked is set if no person asked for the snapshot. It then brings back nothing that was erased, and Erased lists
	// the refs of the outputs that were left out of it.
	Unasked bool
	Erased  []string
	// Stamp is what the session's files looked like before they were read, if that is known.
	Stamp Stamp
	// CopyID and CopyPath say which copy holds those markers, if one is being made.
	CopyID, CopyPath string
	// Published is closed once that copy exists or is given up. Until then nothing on disk
	// shows that the snapshot is needed, so the archive must not let it be removed.
	Published <-chan struct{}
}

// Stamp sums up what can be learnt about a session without reading it, and changes whenever the session does. Zero is no stamp.
type Stamp [32]byte

// SideFile is a file that belongs to a session.
type SideFile struct {
	// Name is relative to the folder of the session's file, with forward slashes.
	Name string
	// Path is "" if Content is to be stored in the file's place.
	Path    string
	Content Doc
}
