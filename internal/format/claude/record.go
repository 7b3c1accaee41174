package claude

import (
	"github.com/gobstopper/gobstopper/internal/content"
	"github.com/gobstopper/gobstopper/internal/format/blocks"
	"github.com/gobstopper/gobstopper/internal/jsonspan"
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// record holds the members of one line. Its values are valid until the next line is read.
type record struct {
	whole                                jsonspan.Value
	kind, subtype, uuid, parent, logical jsonspan.Value
	timestamp, dir, version, entrypoint  jsonspan.Value
	sessionID, otherSessionID            jsonspan.Value
	leaf, title, compaction, display     jsonspan.Value
	messageID, model, content, text      jsonspan.Value
	sidechain, meta, summary, apiError   bool
	explicit, stripsThinking             bool
	usage                                usage
	items                                []transcript.Item
	// usages lasts from line to line.
	usages usageReader
}

func (r *record) read(c *jsonspan.Cursor) {
	*r = record{items: r.items[:0], usages: r.usages}
	start := c.Pos()
	for key := range c.Members() {
		if value := r.field(key); value != nil {
			*value = c.Value()
			continue
		}
		switch string(key) {
		case "isSidechain":
			r.sidechain = c.Value().Bool()
		case "isMeta":
			r.meta = c.Value().Bool()
		case "isCompactSummary":
			r.summary = c.Value().Bool()
		case "isApiErrorMessage":
			r.apiError = c.Value().Bool()
		case "explicit":
			r.explicit = c.Value().Bool()
		case "message":
			r.readMessage(c)
		case "attachment":
			r.readAttachment(c)
		case "rendered":
			r.readRendered(c)
		case "toolUseResult":
			r.display = readDisplay(c)
		}
	}
	r.whole = c.Since(start)
}

// field returns where the value of a key is kept as it stands, or nil.
func (r *record) field(key []byte) *jsonspan.Value {
	switch string(key) {
	case "type":
		return &r.kind
	case "subtype":
		return &r.subtype
	case "uuid":
		return &r.uuid
	case "parentUuid":
		return &r.parent
	case "logicalParentUuid":
		return &r.logical
	case "timestamp":
		return &r.timestamp
	case "cwd":
		return &r.dir
	case "version":
		return &r.version
	case "entrypoint":
		return &r.entrypoint
	case "sessionId":
		return &r.sessionID
	case "session_id":
		return &r.otherSessionID
	case "leafUuid":
		return &r.leaf
	case "agentName", "customTitle", "aiTitle":
		return &r.title
	case "compactMetadata":
		return &r.compaction
	}
	return nil
}

func (r *record) readMessage(c *jsonspan.Cursor) {
	for key := range c.Members() {
		switch string(key) {
		case "id":
			r.messageID = c.Value()
		case "model":
			r.model = c.Value()
		case "content":
			start := c.Pos()
			r.items, r.text = blocks.Append(r.items[:0], c)
			r.content = c.Since(start)
		case "usage":
			r.usage = r.usages.read(c)
		}
	}
}

func (r *record) readAttachment(c *jsonspan.Cursor) {
	var kind, scope jsonspan.Value
	for key := range c.Members() {
		switch string(key) {
		case "type":
			kind = c.Value()
		case "scope":
			scope = c.Value()
		}
	}
	r.stripsThinking = kind.Is("thinking_stripped") && scope.Is("all")
}

// readRendered reads the text that an attachment is sent as.
func (r *record) readRendered(c *jsonspan.Cursor) {
	for range c.Elements() {
		for key := range c.Members() {
			if string(key) == "content" && limits.PlanFits(0, len(r.items)) {
				shape := content.Measure(c)
				r.items = append(r.items, shape.Item(transcript.Context))
			}
		}
	}
}

// boundary is a compaction: the records before it are dead, but for those that it preserves.
type boundary struct {
	logicalParent symbol
	// anchor is the record after which the preserved ones are sent.
	anchor symbol
	// preserved lists them; older versions give only head and tail, the ends of a chain.
	preserved  []symbol
	head, tail symbol
}

func (r *record) boundary(uuids *symbolTable) *boundary {
	b := &boundary{logicalParent: uuids.intern(r.logical.Text())}
	c := r.compaction.Cursor()
	for key := range c.Members() {
		if k := string(key); k != "preservedMessages" && k != "preservedSegment" {
			continue
		}
		for key := range c.Members() {
			switch string(key) {
			case "anchorUuid":
				b.anchor = uuids.intern(c.Value().Text())
			case "headUuid":
				b.head = uuids.intern(c.Value().Text())
			case "tailUuid":
				b.tail = uuids.intern(c.Value().Text())
			case "uuids":
				for range c.Elements() {
					b.preserved = append(b.preserved, uuids.intern(c.Value().Text()))
				}
			}
		}
	}
	return b
}
