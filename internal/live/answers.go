package live

import (
	"slices"

	"github.com/gobstopper/gobstopper/internal/engine"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// AnswerName tells one of a model's answers from any other. A fork and a copy give it the same name as their source does.
type AnswerName struct {
	Position transcript.Position
	// Random is set if a random id went into the position. Otherwise unrelated histories that say the same have it too.
	Random bool
}

// NameAnswers names the answers that start at these positions of t's live history, which are in order.
func NameAnswers(t *engine.Transcript, starts []int) ([]AnswerName, error) {
	h := &history{t: t, path: path{byStem: map[transcript.Position]int{}}}
	names := make([]AnswerName, len(starts))
	var name AnswerName
	for n, start := range starts {
		from := len(h.items)
		end := max(start, from)
		for end < len(t.Items) && t.Items[end].Kind.Answer() && t.Items[end].Message == t.Items[start].Message {
			end++
		}
		h.extend(end)
		if steps := h.path.steps; len(steps) > 0 {
			name.Position = steps[len(steps)-1].position
		}
		name.Random = name.Random || slices.ContainsFunc(h.items[from:], func(item transcript.Item) bool { return isRandom(item.ID) })
		names[n] = name
	}
	return names, h.err
}
