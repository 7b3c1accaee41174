package wording

// sideRequestOpenings start the prompts that a client adds to the history to ask for something of its own.
var sideRequestOpenings = []string{
	"CRITICAL: Respond with TEXT ONLY",
	"Your task is to create a detailed summary of",
	"[SUGGESTION MODE",
	"You are performing a CONTEXT CHECKPOINT COMPACTION",
}

// StartsSideRequest reports whether a prompt that starts with head is the client's own, such as for a summary.
func StartsSideRequest(head []byte) bool {
	return startsWithAny(head, sideRequestOpenings)
}
