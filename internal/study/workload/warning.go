package workload

// Warning is one of the types in this file. Times are in seconds.
type Warning interface{ warning() }

// FittedMeanDiffers says that the fitted model does not keep the log's mean gap.
type FittedMeanDiffers struct{ Fitted, Logged float64 }

// Overload is an offered load of 1 or more.
type Overload struct{ Load float64 }

// DrawnMeanDiffers says that the drawn gaps do not keep the model's mean. With a heavy
// tail, much of that mean lies in gaps too rare to be drawn.
type DrawnMeanDiffers struct{ Drawn float64 }

// TooWideJobs were drawn, but need more processors than the machine has.
type TooWideJobs struct{ Jobs int }

func (FittedMeanDiffers) warning() {}
func (Overload) warning()          {}
func (DrawnMeanDiffers) warning()  {}
func (TooWideJobs) warning()       {}
