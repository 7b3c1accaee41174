package claude

import (
	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// span is a [transcript.Span] in half the memory, which the limit on a file's size allows.
type span struct{ off, len uint32 }

// This fails to compile if the limit outgrows a span.
const _ = uint32(limits.MaxFileBytes - 1)

func packSpan(s transcript.Span) span { return span{uint32(s.Off), uint32(s.Len)} }

func (s span) unpack() transcript.Span { return transcript.Span{Off: int64(s.off), Len: int64(s.len)} }

// packedItem is a [transcript.Item] in less memory. Which records are dead is known only at the
// end of the file, so every item is held until then.
type packedItem struct {
	span span
	// display is the client's own rendering of a result, if it is its record's only one.
	display                    span
	imageTokens                int64
	bytes, reminders, replaced int32
	// toolUse is, for a call or a result, its position in the file's toolUses.
	toolUse int32
	tool    symbol

	kind              transcript.Kind
	keep              transcript.Keep
	failed, unchanged bool
}

// toolUse is what the calls and results with one id share.
type toolUse struct {
	id string
	// result is the position of the last node that holds the result and can be part of the conversation.
	result int32
	// called and answered say in which history the call, and the result, was last seen.
	called, answered int32
}

// packItems packs a record's items. Its text is of the given kind.
func (f *file) packItems(r *record, text transcript.Kind) []packedItem {
	packed := f.itemSlab.take(len(r.items))
	results := 0
	for i := range r.items {
		item := &r.items[i]
		p := &packed[i]
		*p = packedItem{
			span:        packSpan(item.Span),
			imageTokens: item.ImageTokens,
			bytes:       int32(item.Bytes),
			reminders:   int32(item.Reminders),
			replaced:    item.Replaced,
			kind:        item.Kind,
			keep:        item.Keep,
			failed:      item.Failed,
			unchanged:   item.Unchanged,
		}
		switch item.Kind {
		case transcript.Text:
			p.kind = text
		case transcript.Call:
			p.toolUse = f.toolUseOf(item.ID)
			p.tool = f.labels.add(item.Tool)
		case transcript.Result:
			p.toolUse = f.toolUseOf(item.ID)
			results++
		default:
		}
	}
	for i := range packed {
		if results == 1 && packed[i].kind == transcript.Result {
			packed[i].display = packSpan(r.display.Span())
		}
	}
	return packed
}

func (f *file) toolUseOf(id string) int32 {
	i := f.callIDs.intern([]byte(id))
	if int(i) == len(f.toolUses) {
		f.toolUses = append(f.toolUses, toolUse{id: id, result: none})
	}
	return int32(i)
}

// item unpacks one of a node's items.
func (f *file) item(n *node, p *packedItem) transcript.Item {
	item := transcript.Item{
		Kind:        p.kind,
		Keep:        p.keep,
		Failed:      p.failed,
		Unchanged:   p.unchanged,
		Summary:     n.summary && p.kind == transcript.Prompt,
		Replaced:    p.replaced,
		Line:        int(n.line),
		At:          n.at,
		Tool:        f.labels.text[p.tool],
		Span:        p.span.unpack(),
		Bytes:       int64(p.bytes),
		Reminders:   int64(p.reminders),
		ImageTokens: p.imageTokens,
	}
	if p.kind == transcript.Call || p.kind == transcript.Result {
		item.ID = f.toolUses[p.toolUse].id
	}
	return item
}
