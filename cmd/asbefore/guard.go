package main

import "github.com/spf13/cobra"

func guardCommand() *cobra.Command {
	return &cobra.Command{Use: "guard", Hidden: true}
}
