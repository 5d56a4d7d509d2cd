"use server";

export async function save() {
  return "Your note has been saved.";
}
