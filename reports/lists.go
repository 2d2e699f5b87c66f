package reports

import "slices"

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// firstN returns at most n items.
func firstN[T any](all []T, n int) []T { return all[:min(len(all), n)] }

// withFirst moves some items to the front.
func withFirst[T any](all []T, early func(T) bool) []T {
	return slices.Concat(only(all, early), slices.DeleteFunc(slices.Clone(all), early))
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func mapped[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
