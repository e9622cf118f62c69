package workload

// Warning is one of the types in this file. Times are in seconds.
type Warning interface{ warning() }

// FittedMeanDiffers says that the fitted model had this many times the log's mean gap, before it was scaled.
type FittedMeanDiffers struct{ Ratio float64 }

// NoMeanGap says that the fitted model has no finite mean, and so cannot keep the log's load.
type NoMeanGap struct{}

// Overload is an offered load of 1 or more.
type Overload struct{ Load float64 }

// DrawnMeanDiffers says that the drawn gaps do not keep the model's mean. With a heavy
// tail, much of that mean lies in gaps too rare to be drawn.
type DrawnMeanDiffers struct{ Drawn float64 }

// DrawnLoadDiffers says that the drawn jobs do not keep the model's offered load, though their gaps keep its mean.
type DrawnLoadDiffers struct{ Drawn float64 }

// TooWideJobs were drawn, but need more processors than the machine has.
type TooWideJobs struct{ Jobs int }

func (FittedMeanDiffers) warning() {}
func (NoMeanGap) warning()         {}
func (Overload) warning()          {}
func (DrawnMeanDiffers) warning()  {}
func (DrawnLoadDiffers) warning()  {}
func (TooWideJobs) warning()       {}
