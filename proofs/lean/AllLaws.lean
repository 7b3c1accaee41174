-- The one module that is replayed in a fresh kernel, with all that it imports.
import Laws.Masking
import Laws.Summary
import Laws.Gate
import Laws.Prior
import Laws.Planner
import Laws.Auto
import Laws.Judge
import Laws.Tree
import Laws.Originals
import Laws.Recovery
