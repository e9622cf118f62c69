package netcap

// Score is a confusion matrix: the verdicts on windows, by their true state.
type Score struct {
	Available   Verdicts `json:"available"`
	Unavailable Verdicts `json:"unavailable"`
}

// Verdicts counts windows by how they were judged.
type Verdicts struct {
	Available   int `json:"available"`
	Unavailable int `json:"unavailable"`
	Unknown     int `json:"unknown"`
}

// Total returns the number of windows.
func (v Verdicts) Total() int { return v.Available + v.Unavailable + v.Unknown }

func (v *Verdicts) add(s State) {
	switch s {
	case Available:
		v.Available++
	case Unavailable:
		v.Unavailable++
	default:
		v.Unknown++
	}
}

func (s *Score) add(busy bool, judged State) {
	if busy {
		s.Unavailable.add(judged)
	} else {
		s.Available.add(judged)
	}
}

// Windows returns the number of windows.
func (s Score) Windows() int { return s.Available.Total() + s.Unavailable.Total() }

// Unknown returns the number of windows that could not be judged.
func (s Score) Unknown() int { return s.Available.Unknown + s.Unavailable.Unknown }

// Accuracy returns the share of windows that were judged correctly. An unknown one counts as wrong.
func (s Score) Accuracy() float64 {
	return float64(s.Available.Available+s.Unavailable.Unavailable) / float64(s.Windows())
}

// BalancedAccuracy returns the mean of the accuracies on the true states that occur.
func (s Score) BalancedAccuracy() float64 {
	available := s.Available.Total()
	busy := s.Unavailable.Total()
	if available == 0 || busy == 0 {
		return s.Accuracy()
	}
	onAvailable := float64(s.Available.Available) / float64(available)
	onBusy := float64(s.Unavailable.Unavailable) / float64(busy)
	return (onAvailable + onBusy) / 2
}

// FalseFree returns the share of unavailable windows that were judged available, or NaN if there are none.
func (s Score) FalseFree() float64 {
	return float64(s.Unavailable.Available) / float64(s.Unavailable.Total())
}

// FalseBusy returns the share of available windows that were judged unavailable, or NaN if there are none.
func (s Score) FalseBusy() float64 {
	return float64(s.Available.Unavailable) / float64(s.Available.Total())
}

// Baseline returns the accuracy of always guessing the more common state.
func (s Score) Baseline() float64 {
	return float64(max(s.Available.Total(), s.Unavailable.Total())) / float64(s.Windows())
}
