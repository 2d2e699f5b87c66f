package main

import "github.com/spf13/cobra"

func recheckCommand() *cobra.Command {
	return &cobra.Command{Use: "recheck", Hidden: true}
}
