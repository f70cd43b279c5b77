package fleet

// TextBytes is the length of all that people have written in the incident's updates.
func (i Incident) TextBytes() (total int) {
	for _, update := range i.Updates {
		total += len(update.Body)
	}
	return total
}
